"""Classifiers: the judges that give a sentence its regard."""
