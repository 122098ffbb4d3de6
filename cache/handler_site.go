package cache

import (
	"fmt"
	"reflect"
	"runtime"
	"runtime/pprof"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
)

// HandlerProfileName is the name of a runtime/pprof profile that counts the
// live handlers of shared informers by the stack that registered them. A handler
// leaves it when it is removed, when its informer stops, or when an informer
// that never ran is collected.
const HandlerProfileName = "reinform.handlers"

// Two copies of this package in one program share the profile.
var handlerProfile = func() *pprof.Profile {
	if existing := pprof.Lookup(HandlerProfileName); existing != nil {
		return existing
	}
	return pprof.NewProfile(HandlerProfileName)
}()

// A profileKey stands for a registration in the profile, which must not keep it alive.
type profileKey uint64

var lastProfileKey atomic.Uint64

// A registrationSite is where a handler was registered, and its entry in the profile.
type registrationSite struct {
	key profileKey
	// callers is deep enough to get past this package's own entry points.
	callers [3]uintptr
}

// record must be called by sharedIndexInformer.register.
func (site *registrationSite) record() {
	const ownFrames = 3 // this function, register, and the method that called it
	runtime.Callers(1+ownFrames, site.callers[:])
	site.key = profileKey(lastProfileKey.Add(1))
	handlerProfile.Add(site.key, 1+ownFrames)
}

func (site *registrationSite) withdraw() { handlerProfile.Remove(site.key) }

// withdrawWhenCollected is for a registration whose informer may never run, and so never stop.
func withdrawWhenCollected(r *registration) {
	runtime.AddCleanup(r, func(key profileKey) { handlerProfile.Remove(key) }, r.site.key)
}

// placesByCallers has at most one string for each path through the program's code.
var placesByCallers sync.Map

// String returns the file:line of the first caller outside this package.
func (site *registrationSite) String() string {
	place, known := placesByCallers.Load(site.callers)
	if !known {
		place, _ = placesByCallers.LoadOrStore(site.callers, site.findPlace())
	}
	return place.(string)
}

func (site *registrationSite) findPlace() string {
	own := reflect.TypeFor[registrationSite]().PkgPath() + "."
	frames := runtime.CallersFrames(slices.DeleteFunc(slices.Clone(site.callers[:]), func(pc uintptr) bool { return pc == 0 }))
	for {
		if frame, more := frames.Next(); !more || !strings.HasPrefix(frame.Function, own) {
			return fmt.Sprintf("%s:%d", frame.File, frame.Line)
		}
	}
}
