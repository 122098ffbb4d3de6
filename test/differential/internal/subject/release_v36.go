//go:build before_v37 && !before_v36

package subject

// Release is the minor version of the client-go under test.
const Release = 36
