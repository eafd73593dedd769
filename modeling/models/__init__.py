from modeling.models.classifiers import Classifier, Labelling
from modeling.models.spending import Account, RemoteCall

__all__ = ["Account", "Classifier", "Labelling", "RemoteCall"]
