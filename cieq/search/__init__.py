"""What the provers and the refuters share. None of it is trusted."""
