"""Results for people to read.

Each kind of result becomes blocks of `document`, and a writer turns blocks into a format: `text`,
`markdown`, `latex` or `html`. Every writer has `write(blocks)`, and the `OPENING` and `CLOSING`
that make a whole file of what it wrote.
"""
