"""Functions that build Plotly figures and images. None of them calls Streamlit."""
