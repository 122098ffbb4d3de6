package main

import (
	"context"
	"encoding/json"
	"errors"

	"example.com/reinform/test/bench/internal/load"
	"example.com/reinform/test/internal/corpus"
	"example.com/reinform/test/internal/embedded"
	"example.com/reinform/test/internal/workflows"
)

const serverWorkflows, serverTemplates = 400, 20

// startServer starts the real API server, once for all runs, and returns the
// environment entry through which the benchmarks find it.
func startServer(ctx context.Context) (variable string, stop func() error, err error) {
	server, err := embedded.Start(ctx)
	if err != nil {
		return "", nil, err
	}
	defer func() {
		if err != nil {
			err = errors.Join(err, server.Stop())
		}
	}()
	empty, err := workflows.Define(ctx, server.Client())
	if err != nil {
		return "", nil, err
	}
	config := server.Config()
	if err := workflows.Create(ctx, config, corpus.NewWorkflows(1, serverWorkflows, serverTemplates)); err != nil {
		return "", nil, err
	}
	description, err := json.Marshal(load.Server{
		Host: config.Host, Token: config.BearerToken, CA: config.CAData, Workflows: serverWorkflows, EmptyVersion: empty,
	})
	return load.ServerVariable + "=" + string(description), server.Stop, err
}
