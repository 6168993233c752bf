//! Mapped regions, stacks, bump spaces, TLABs and arenas.
