-- MLflow and Optuna cannot share a schema.
CREATE DATABASE mlflow;
CREATE DATABASE optuna;
CREATE DATABASE records;
