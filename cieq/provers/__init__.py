"""Methods that look for a proof. The kernel checks whatever they find."""
