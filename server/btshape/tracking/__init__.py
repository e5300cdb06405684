"""Records what each answer has read, so that a change is followed along those edges."""
