// Package behaviour tests what reinform adds to client-go, and the faults that
// it promises not to have, against the fake server and on fake time.
package behaviour
