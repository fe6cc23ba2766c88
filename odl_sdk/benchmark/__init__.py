"""`odl bench`: our speed beside general engines, across tasks and sizes, and where the time goes."""
