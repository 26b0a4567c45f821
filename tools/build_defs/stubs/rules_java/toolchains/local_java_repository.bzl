"""The project has no Java, so there is no JDK to find."""

def local_java_repository(**_kwargs):
    pass
