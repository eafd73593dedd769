"""What is counted in each text: its label, its facets and its occupation."""
