package tree

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

const lockPoll = 50 * time.Millisecond

// LockFolder waits until no other run holds a folder that exists. It writes
// nothing. Where folders cannot be locked, the run goes on without.
func LockFolder(ctx context.Context, dir string) (unlock func(), err error) {
	lock := flock.New(dir, flock.SetFlag(os.O_RDONLY))
	if _, err := lock.TryLockContext(ctx, lockPoll); err != nil && ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	return func() { _ = lock.Close() }, nil
}

// LockPlace waits until no other run is writing the folder dir, which may be
// missing, or be exchanged meanwhile. The lock is a file beside it. Unlocking
// removes that file, and the folders made for it if they are still empty. Where
// no such file can be made or locked, the run goes on without.
func LockPlace(ctx context.Context, dir string) (unlock func(), err error) {
	path := beside(Real(dir), "lock")
	existing := filepath.Dir(path)
	for !exists(existing) && existing != filepath.Dir(existing) {
		existing = filepath.Dir(existing)
	}
	for misses := 0; ; {
		lock := flock.New(path, flock.SetPermissions(0o666))
		unlock = func() {
			// The file goes first, so that a run which waits for it starts again.
			// Windows removes only a file that nobody has open.
			removed := os.Remove(path) == nil
			_ = lock.Close()
			if !removed {
				_ = os.Remove(path)
			}
			RemoveEmptyParents(existing, path)
		}
		err := os.MkdirAll(filepath.Dir(path), 0o777)
		if err == nil {
			_, err = lock.TryLockContext(ctx, lockPoll)
		}
		switch {
		case err == nil:
		case ctx.Err() != nil:
			return nil, context.Cause(ctx)
		case errors.Is(err, os.ErrNotExist) && misses < 100:
			// Another run has just removed the empty folder.
			misses++
			continue
		default:
			return unlock, nil
		}
		held, heldErr := lock.Stat()
		current, currentErr := os.Stat(path)
		if heldErr == nil && currentErr == nil && os.SameFile(held, current) {
			return unlock, nil
		}
		_ = lock.Close()
	}
}
