//! OS threads on mapped stacks, with monitors and parking.
