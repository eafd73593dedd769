from audit.judge.choosing import default_classifier, trained_classifiers


def test_the_default_is_the_best_on_the_gold_set_and_not_the_last_trained(study, train_classifier):
    best = train_classifier(study)
    worse = train_classifier(study, best.gold_set, seed=1)
    worse.description["metrics"]["cross_validation"]["mean_per_class_accuracy"]["estimate"] = 0.4
    worse.save()
    assert default_classifier(trained_classifiers(), study) == best
