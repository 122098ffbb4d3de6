package cache

import (
	"fmt"
	"os"
	"reflect"
	"strconv"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/diff"
	"k8s.io/klog/v2"
)

const (
	mutationCheckInterval = time.Second
	// An object is watched for between one and two generations.
	mutationGeneration = 2 * time.Minute
)

var detectMutations, _ = strconv.ParseBool(os.Getenv("KUBE_CACHE_MUTATION_DETECTOR"))

// MutationDetector finds code that modifies cached objects.
type MutationDetector interface {
	// AddObject has obj watched for the next few minutes.
	AddObject(obj any)
	// Run checks the watched objects until stopCh is closed. If one has
	// changed, it prints the difference and panics.
	Run(stopCh <-chan struct{})
}

// NewCacheMutationDetector returns a detector whose reports carry name. Unless
// the process was started with KUBE_CACHE_MUTATION_DETECTOR=true, it does
// nothing and its Run returns at once.
func NewCacheMutationDetector(name string) MutationDetector {
	if detectMutations {
		klog.Warningln("Mutation detector is enabled, this will result in memory leakage.")
		return &copyingMutationDetector{name: name}
	}
	return noMutationDetector{}
}

type noMutationDetector struct{}

func (noMutationDetector) AddObject(any)       {}
func (noMutationDetector) Run(<-chan struct{}) {}

// copyingMutationDetector compares each object with a deep copy made on arrival.
type copyingMutationDetector struct {
	name string

	arrivalsMu sync.Mutex // guards arrivals, so that AddObject never waits for a check
	arrivals   []watchedObject

	checkMu    sync.Mutex // guards the rest
	young, old []watchedObject
	youngSince time.Time
}

type watchedObject struct{ live, original runtime.Object }

func (d *copyingMutationDetector) AddObject(obj any) {
	live, ok := obj.(runtime.Object)
	if !ok {
		return
	}
	watched := watchedObject{live, live.DeepCopyObject()}
	d.arrivalsMu.Lock()
	d.arrivals = append(d.arrivals, watched)
	d.arrivalsMu.Unlock()
}

func (d *copyingMutationDetector) Run(stopCh <-chan struct{}) {
	pause := time.NewTimer(mutationCheckInterval)
	defer pause.Stop()
	for {
		d.age(time.Now())
		d.CompareObjects()
		pause.Reset(mutationCheckInterval)
		select {
		case <-pause.C:
		case <-stopCh:
			return
		}
	}
}

// age starts a new generation if one is due, and forgets the oldest.
func (d *copyingMutationDetector) age(now time.Time) {
	d.checkMu.Lock()
	defer d.checkMu.Unlock()
	switch {
	case d.youngSince.IsZero():
		d.youngSince = now
	case now.Sub(d.youngSince) > mutationGeneration:
		d.old, d.young, d.youngSince = d.young, nil, now
	}
}

// CompareObjects runs one check. Callers reach it by type assertion.
func (d *copyingMutationDetector) CompareObjects() {
	d.checkMu.Lock()
	defer d.checkMu.Unlock()
	d.arrivalsMu.Lock()
	d.young, d.arrivals = append(d.young, d.arrivals...), nil
	d.arrivalsMu.Unlock()

	if d.printChanged(d.young)+d.printChanged(d.old) > 0 {
		panic("cache " + d.name + " modified")
	}
}

func (d *copyingMutationDetector) printChanged(generation []watchedObject) (count int) {
	for i, w := range generation {
		if reflect.DeepEqual(w.live, w.original) {
			continue
		}
		count++
		fmt.Printf("CACHE %s[%d] ALTERED!\n%v\n", d.name, i, diff.ObjectGoPrintSideBySide(w.live, w.original))
	}
	return count
}
