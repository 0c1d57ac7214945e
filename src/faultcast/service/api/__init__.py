"""The HTTP API. A route parses a request and calls `Service`; `gate` has checked the caller."""

from faultcast.service.api import jobs, models, operations, predict, scans, uploads

ROUTERS = [module.router for module in (predict, models, uploads, jobs, scans)]
ROUTERS += [operations.tokens, operations.router]
