// Package e2e runs our informers and upstream's side by side against a real kube-apiserver, and
// holds the fake server to the same contract as the real one.
//
// One run tests the one release in KUBEBUILDER_ASSETS. Each test has a server of its own.
package e2e
