//go:build !before_v36

package cache_test

import (
	"strings"
	"testing"

	"example.com/reinform/internal/fakeserver"
)

func TestASyncCheckHasTheHandlersNameAndScope(t *testing.T) {
	inMode(t, false, fakeserver.Config{}, func(r *rig) {
		options := forTenant("A")
		options.Name = "quota"
		_, registration := r.listen(r.runningWithTenants(), nil, options)
		if name := registration.HasSyncedChecker().Name(); !strings.HasSuffix(name, "event handler quota (tenant=A)") {
			r.Errorf("the sync check is called %q", name)
		}
	})
}
