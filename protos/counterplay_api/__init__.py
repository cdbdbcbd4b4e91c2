"""The contract between the SDK and the services: protos, errors, options and stored envelopes."""
