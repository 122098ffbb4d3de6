//go:build since_v38

package subject

// Release is the minor version of the client-go under test.
const Release = 38
