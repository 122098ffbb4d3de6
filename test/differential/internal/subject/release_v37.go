//go:build !before_v37 && !since_v38

package subject

// Release is the minor version of the client-go under test.
const Release = 37
