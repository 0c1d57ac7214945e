FROM python:3.14-slim

RUN --mount=type=bind,target=/source \
    pip install --no-cache-dir "/source[serve,s3]" \
    && useradd --create-home --uid 1000 faultcast \
    && install -d -o faultcast /data

USER faultcast
ENV FAULTCAST_HOME=/data FAULTCAST_CACHE=/data/cache NUMBA_CACHE_DIR=/data/cache/compiled
VOLUME /data
EXPOSE 8000
HEALTHCHECK --start-period=60s \
    CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/health')"]
ENTRYPOINT ["faultcast"]
CMD ["serve", "--host", "0.0.0.0"]
