// Package outage tests what a failing server costs: 80 informers run over HTTP
// against servers that answer 500, 429, garbage and half a body. Heap,
// goroutines and open connections must stay flat, requests must slow down, and
// every informer must recover.
//
// One test runs on loopback sockets in real time, where an outage of seconds
// allows only a few retries; -outage makes it longer. The others run the same
// HTTP client and server over in-memory connections, on fake time: for 10 minutes,
// and for 20 seconds to count the lists that ResumeWatches saves.
package outage
