"""The eight systems of Fujino, Ueda and Nagata (2011), each as published."""
