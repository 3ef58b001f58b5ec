"""Filing sources in the operator's checkout: from files, folders, the web and code repositories."""
