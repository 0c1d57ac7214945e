"""The web app. A route reads a form, calls `Service`, and shows a page or leads on to one.

Every page works without scripts. Its templates are in ``report/templates/service``.
"""

from faultcast.service.web import home, jobs, models, predict, repositories, tables, tokens

ROUTERS = [module.router for module in (home, tables, jobs, models, predict, repositories, tokens)]
