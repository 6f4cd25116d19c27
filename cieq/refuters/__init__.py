"""Methods that look for a counter-example. The kernel checks whatever they find."""
