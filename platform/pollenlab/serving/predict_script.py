"""Label grains with the model in this directory, offline, on any machine with Python 3.14.

    pip install -r requirements.txt
    python predict.py GRAINS --out labels.csv

`pollenlab export` copies this file as predict.py.
"""

import sys
from pathlib import Path

if __name__ == "__main__":
    export_directory = Path(__file__).resolve().parent
    sys.path.insert(0, str(export_directory / "code"))
    from pollenlab.serving.predict_command import predict

    predict(default_map={"model_path": export_directory})
