from fewlabel.io.labelled.checks import note_overlap
from fewlabel.io.readers.records import Notes


def test_a_dev_item_is_noted_if_it_has_the_letters_of_a_training_item():
    for cut in (str, str.split):
        training, dev = ["Ada flew home .", "!!"], ["ada flew  home", "Ada flew", "?"]
        note_overlap([*map(cut, dev)], ["1", "2", "3"], [*map(cut, training)], notes := Notes())
        assert [case[0] for _, cases in notes.items() for case in cases] == ["1"]
