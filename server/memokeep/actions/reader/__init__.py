"""The reader: a language model that picks lasting statements out of the journal."""
