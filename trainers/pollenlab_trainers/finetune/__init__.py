"""The finetune recipe: a linear probe, then fine-tuning of the backbone at a low learning rate."""
