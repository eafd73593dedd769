from modeling.models.spending import Account, RemoteCall

__all__ = ["Account", "RemoteCall"]
