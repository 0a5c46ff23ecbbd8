"""Every prompt as a template file, and its loader."""
