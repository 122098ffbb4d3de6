// Package tuning swaps a program that was written for upstream's client-go, and tests against a real
// server that environment variables alone tune its informers.
package tuning
