"""Pure rules about text and claims: risk, redaction, decay and the reviewer's aids. No I/O."""
