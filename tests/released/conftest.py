collect_ignore = ["f3d8878", "make.py"]  # The script runs only on the release's code.
