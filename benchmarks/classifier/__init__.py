"""The classifier's benchmarks. Run each as `python -m benchmarks.classifier.NAME DATA_FOLDER`."""
