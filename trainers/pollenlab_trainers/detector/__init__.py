"""Train, export and fine-tune the class-agnostic grain detector."""
