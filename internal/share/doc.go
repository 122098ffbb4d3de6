// Package share makes the equal parts of an informer's objects one, to save memory.
//
// A part is what a pointer, slice or map refers to. An object is walked from its leaves up, and each
// part is replaced by the first of these that is equal to it:
//
//	part ──▶ the same part of the previous version
//	     ──▶ a recent part of the same field, found by hash
//	     ──▶ a new copy with recent strings, which becomes a recent part
//
// By then the part's children have been replaced, so it is hashed and compared by their addresses, and
// the work is linear in the size of the object's distinct parts. Every hit is verified.
//
// Invariants:
//
//   - A result is deeply equal to what was given. Nil and empty stay apart, and so do 0 and -0.
//   - Nothing that is given is written to, not even the root, so it may be published already.
//   - A root is never shared, nor an Unstructured's own map, nor a runtime.Object within an object:
//     encoders set the kind there. Nor is the previous version's TypeMeta read.
//   - A shared slice has no spare capacity, so appending to it copies.
//   - A part with a lock, an atomic or unexported state is left alone: not read, copied or shared. That
//     includes an addressable Quantity, which writes when it is printed. time.Time, FieldsV1 and a
//     Quantity that is a map's value are plain data.
//   - An object with a cycle is left alone as a whole. A part that is reached twice is still one part.
//   - Between calls, all that a [Sharer] keeps alive is within its budget.
//
// What cannot be known from an object, and so is the user's promise:
//
//   - Nobody changes plain data that the object leads to, even under a lock that is kept elsewhere.
//   - Nobody depends on an address. A pointer from outside, from unexported state, or into the middle
//     of another part still leads to equal data, but no longer into the result.
//   - A root with unexported state but no lock may be copied. If it is published already, and is not
//     the previous version, that races with a reader that fills the state in.
package share
