"""The Streamlit dashboard. Users' text reaches it only through escaping templates, since Streamlit renders Markdown."""
