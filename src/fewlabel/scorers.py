"""Scorers for scikit-learn's searches, under the names that `sklearn_crfsuite.scorers` uses."""

from sklearn.metrics import make_scorer

from fewlabel.metrics import flat_accuracy_score, sequence_accuracy_score

flat_accuracy = make_scorer(flat_accuracy_score)
sequence_accuracy = make_scorer(sequence_accuracy_score)
