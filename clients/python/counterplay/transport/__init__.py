"""How the client reaches the servicers: in this process, or over gRPC."""
