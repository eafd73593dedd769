from modeling.models.classifiers import Classifier, Labelling
from modeling.models.spending import Account, RemoteCall
from modeling.models.triggers import TriggerSearch

__all__ = ["Account", "Classifier", "Labelling", "RemoteCall", "TriggerSearch"]
