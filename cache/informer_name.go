//go:build !before_v36

package cache

import (
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/klog/v2"
)

// heldInformerNames maps each name in use in this process to its *InformerName.
var heldInformerNames sync.Map

// InformerName is a process-wide unique label for the metrics of a group of
// informers, such as those of one factory. Under one name, only the first
// informer of each resource publishes metrics. A nil *InformerName is valid and
// publishes nothing.
type InformerName struct {
	name string
	held atomic.Bool

	mu      sync.Mutex // guards claimed, and orders claims against Release
	claimed map[schema.GroupVersionResource]bool
}

// NewInformerName takes name until [InformerName.Release] is called. It fails
// if name is empty or taken.
func NewInformerName(name string) (*InformerName, error) {
	if name == "" {
		return nil, errors.New("informer name cannot be empty")
	}
	n := &InformerName{name: name, claimed: map[schema.GroupVersionResource]bool{}}
	n.held.Store(true)
	if _, taken := heldInformerNames.LoadOrStore(name, n); taken {
		return nil, fmt.Errorf("informer name %q is already registered", name)
	}
	return n, nil
}

// Name returns the name.
func (n *InformerName) Name() string {
	if n != nil {
		return n.name
	}
	return ""
}

// WithResource returns the identity of an informer of gvr under this name. It
// is reserved only for the first caller; later ones are logged as duplicates.
func (n *InformerName) WithResource(gvr schema.GroupVersionResource) InformerNameAndResource {
	id := InformerNameAndResource{name: n.Name(), gvr: gvr}
	if n != nil {
		id.claim = &resourceClaim{owner: n, granted: n.claim(gvr)}
	}
	return id
}

func (n *InformerName) claim(gvr schema.GroupVersionResource) bool {
	n.mu.Lock()
	defer n.mu.Unlock()
	if !n.held.Load() {
		return false
	}
	if n.claimed[gvr] {
		klog.TODO().Error(nil, "Duplicate informer registration - metrics will not be published",
			"informerName", n.name, "group", gvr.Group, "version", gvr.Version, "resource", gvr.Resource)
		return false
	}
	n.claimed[gvr] = true
	return true
}

// Release frees the name for reuse, and ends the reservation of every identity
// made from n.
func (n *InformerName) Release() {
	if n == nil {
		return
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	n.held.Store(false)
	n.claimed = nil
	heldInformerNames.Delete(n.name)
}

// ResetInformerNamesForTesting releases every name.
func ResetInformerNamesForTesting() {
	for _, holder := range heldInformerNames.Range {
		holder.(*InformerName).Release()
	}
}

// resourceClaim is the outcome of one call of WithResource.
type resourceClaim struct {
	owner   *InformerName
	granted bool
}

// InformerNameAndResource identifies one informer in metrics and traces. The
// zero value is valid and publishes nothing.
type InformerNameAndResource struct {
	name  string
	gvr   schema.GroupVersionResource
	claim *resourceClaim
}

// Reserved reports whether metrics may be published under this identity: it was
// the first for its resource, and its name has not been released. It takes no lock.
func (n InformerNameAndResource) Reserved() bool {
	return n.claim != nil && n.claim.granted && n.claim.owner.held.Load()
}

// Name returns the name of the [InformerName] that n was made from.
func (n InformerNameAndResource) Name() string { return n.name }

// GroupVersionResource returns the resource that n was made for.
func (n InformerNameAndResource) GroupVersionResource() schema.GroupVersionResource { return n.gvr }
