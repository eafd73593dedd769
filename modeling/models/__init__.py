from modeling.classifiers.models import Classifier, Labelling
from modeling.generators.remote.models import Account, RemoteCall
from modeling.interventions.triggers.models import TriggerSearch

__all__ = ["Account", "Classifier", "Labelling", "RemoteCall", "TriggerSearch"]
