"""The Streamlit dashboard. It displays results and calls `pollenlab`, which has the logic."""
