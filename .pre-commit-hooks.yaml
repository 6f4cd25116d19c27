- id: cieq-check
  name: cieq check
  description: Re-prove the changed problem files. A contradicted or unknown goal fails.
  entry: cieq check
  language: python
  files: \.cieq$
- id: cieq-verify
  name: cieq verify
  description: Re-check saved results with the kernel alone.
  entry: cieq verify
  language: python
  files: (^|/)counterexamples/.*\.jsonl$
