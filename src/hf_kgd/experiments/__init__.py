"""The papers' tables: what each row trains, and its scores beside the published ones."""
