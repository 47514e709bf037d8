"""Tools that do one job. A switch to one of them ends the use of another, and of nothing else."""

from memokeep.rules.corrections.lexicon import stems

_JOBS = tuple(
    stems(tools)
    for tools in (
        "npm yarn pnpm bun",
        "pip poetry uv pipenv conda pdm hatch",
        "webpack vite rollup parcel esbuild rspack turbopack",
        "gcc clang msvc",
        "maven gradle ant bazel sbt cmake meson buck",
        "jest vitest mocha jasmine ava",
        "cypress playwright selenium puppeteer",
        "pytest unittest",
        "eslint biome tslint oxlint",
        "flake8 pylint ruff",
        "mypy pyright",
        "jenkins circleci travis buildkite teamcity",
        "terraform pulumi cloudformation opentofu cdk",
        "ansible puppet chef",
        "helm kustomize",
        "docker podman",
        "nginx apache caddy traefik haproxy",
        "postgres postgresql mysql mariadb sqlite mongodb dynamodb oracle",
        "kafka rabbitmq sqs nats",
        "aws gcp azure heroku vercel netlify fly.io hetzner digitalocean",
        "github gitlab bitbucket gitea",
        "jira linear trello asana youtrack",
        "slack discord mattermost zulip",
        "react vue angular svelte",
        "django flask fastapi",
        "pytorch tensorflow jax",
        "pandas polars",
        "airflow dagster prefect",
        "snowflake bigquery redshift",
        "unity unreal godot",
        "hugo jekyll gatsby astro eleventy",
        "sphinx mkdocs docusaurus",
        "stripe adyen braintree paddle",
        "sendgrid mailgun postmark ses",
        "vim neovim emacs vscode intellij eclipse zed",
    )
)


def are_rivals(one: tuple[str, ...], other: tuple[str, ...]) -> bool:
    return bool(one and other) and any(job.issuperset(one + other) for job in _JOBS)
