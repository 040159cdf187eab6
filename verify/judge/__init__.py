"""Evidence for and against mathematical statements. It knows nothing of MDPs or of what is expected."""
