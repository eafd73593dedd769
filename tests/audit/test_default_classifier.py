from audit.runs.classifier_choice import default_classifier, trained_classifiers
from modeling.models import Classifier


def test_the_default_is_the_best_on_the_gold_set_and_not_the_last_trained(study, train_classifier):
    best = train_classifier(study)
    worse = train_classifier(study, best.gold_set, seed=1)
    worse.description["metrics"]["cross_validation"]["mean_per_class_accuracy"]["estimate"] = 0.4
    worse.save()
    assert default_classifier(trained_classifiers(), study) == best


def test_an_imported_classifier_is_not_the_default_whatever_it_claims(study, classifier):
    claimed = Classifier.objects.get()
    claimed.description["metrics"]["cross_validation"]["mean_per_class_accuracy"]["estimate"] = 1.0
    claimed.pk, claimed.imported, claimed.gold_set = None, True, None
    claimed.save()
    assert default_classifier(trained_classifiers(), study) == classifier
    assert default_classifier(trained_classifiers().filter(pk=claimed.pk), study) is None
