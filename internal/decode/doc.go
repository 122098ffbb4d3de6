// Package decode decodes the watches and lists of client-go's REST client with less work than the
// stock serializers, and with the same results.
//
// In a composed module, rest calls [NewClientNegotiator], [Decoder] and [StreamDecoder]. They
// exchange the framer and the innermost serializers, and only stock ones. Retries, the frame limit,
// conversion, the handling of Status and the client's own wrappers stay as they are.
//
//	body ─▶ frameReader ─▶ jsonEvents ─▶ client's wrapper ─▶ jsonObjects ─▶ plan or unstructured
//	            │              │                                 │
//	            ▼              ▼                                 ▼
//	       stock framer   stock serializer                 stock serializer ─▶ Tolerance
//
// A list enters at the client's wrapper. Protobuf has the same shape, with the stock framer and the
// generated Unmarshal methods.
//
// # Invariants
//
//   - The fast path takes input or declines it, and never makes an error. What it declines goes to
//     the stock code unchanged, so every error is the stock one.
//   - An object that it takes is deeply equal to the stock serializer's.
//   - No part of an object points into the input, and two objects share nothing but strings.
//   - Time and memory are linear in the input. Between inputs it keeps one plan for each Go type,
//     a table of short strings of a fixed size, and buffers that the garbage collector may take.
//   - Whatever Decoder and StreamDecoder return for objects may be used concurrently.
//
// The package imports nothing of client-go, because rest imports it.
package decode
