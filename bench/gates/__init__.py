"""The judge of a `compare` gate on seeded traffic, beside two common rules. It needs no cluster."""
